"""What `fill` would like an army to be: a random draft of a likely one, from the models that are owned."""
