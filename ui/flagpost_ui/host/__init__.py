"""What lets Flagpost save and reload a Qt application's documents."""
