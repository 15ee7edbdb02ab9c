"""The bot under test: loading it, setting its parameters and finding the code behind a class."""
