"""SavedModel: a folder with meta graphs, their variables, their assets and their signatures."""
