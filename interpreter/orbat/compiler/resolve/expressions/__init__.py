"""Part of stage 2: resolves an expression to a selection, a quantity or a condition. See `dispatch`."""
