"""The layouts of the apps' exports. Each `mark…` function recognises one, and gives the lines their roles."""
