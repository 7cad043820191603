"""`python -m genbound` is the `genbound` command."""

from _genbound_command import main

if __name__ == "__main__":
    main()
