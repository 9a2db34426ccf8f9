"""Controls and panels. They draw the model and pass clicks on to it."""
