"""One file for each group of commands: parse options, call the library, print."""
