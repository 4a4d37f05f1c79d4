"""What a job is: its file, keys, lists, schedule and output."""
