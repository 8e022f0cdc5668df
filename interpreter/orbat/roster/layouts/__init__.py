"""The layouts of the apps' exports. Each app's `mark` recognises its list and gives the lines their roles."""
