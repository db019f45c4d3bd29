"""`python -m forensics`, for where the command is not on the path."""

from forensics.cli.main import main

if __name__ == "__main__":
    main()
