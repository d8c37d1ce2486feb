"""The web console. It shows the desk's views and submits its commands; the kernel holds every rule."""
