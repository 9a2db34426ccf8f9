"""The commands, by the names that the page calls them."""

from . import example, own_data, running, sharing, trying, viewing

COMMANDS = {
    command.__name__: command
    for module in (running, viewing, sharing, own_data, example, trying)
    for command in module.COMMANDS
}
