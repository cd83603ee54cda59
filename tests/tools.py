"""Find the outside programs that some tests drive."""

import os
import shutil


def find_chromium():
    """Return the path of the browser named by $CHROMIUM or found on the PATH, or None."""
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)
