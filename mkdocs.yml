site_name: wugd
site_dir: dist/manual
use_directory_urls: false
# The site loads nothing from elsewhere.
theme: { name: mkdocs, highlightjs: false }
exclude_docs: "*.py"
hooks: [tools/site.py]
