"""The bundle's entry point."""

import os

from mcp_front.cli import main

if __name__ == "__main__":
    # A field left blank in Claude Desktop must not hide the same setting in the settings file.
    for name in [name for name, value in os.environ.items() if not value]:
        del os.environ[name]
    main(["serve"])
