"""`orbat site`: writes the workbench and a club's rules as static files, and runs in their page."""
