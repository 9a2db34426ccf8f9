"""The commands, by the names that the page calls them."""

from . import course, example, own_data, presenting, running, sharing, trying, viewing

COMMANDS = {
    command.__name__: command
    for module in (running, viewing, sharing, own_data, example, trying, presenting, course)
    for command in module.COMMANDS
}
