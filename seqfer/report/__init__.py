"""The pages that show results in a browser, with no server and no network."""
