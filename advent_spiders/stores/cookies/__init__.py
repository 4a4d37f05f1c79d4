"""Cookies, logins and Anubis passes."""
