"""One self-contained web page about a model. Its modules load Altair and Jinja2, which is slow."""
