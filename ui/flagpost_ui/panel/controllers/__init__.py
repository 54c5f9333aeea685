"""The panel's flows, such as sending and restoring. They draw nothing themselves."""
