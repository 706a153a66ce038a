"""The `quartiles` command. Its modules import what is slow only inside a command, so that help is quick."""
