"""The layouts of a list: each tells from one app's marks what every line is for. None knows a rulebook."""
