"""`python -m wugd`"""

from wugd.cli import main

main()
