"""`python -m mrlab` is the `mrlab` command."""

from mrlab.cli import main

if __name__ == "__main__":
    main(prog_name="mrlab")
