"""The workbench: pages that decode a form, call operations and fill a template.

`participant/` is the page that experiments' participants see, which `rest` serves.
"""

from wugd.server.web.app import create_workbench
from wugd.server.web.request import ROOT

__all__ = ["ROOT", "create_workbench"]
