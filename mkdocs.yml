site_name: rgbdseg
site_description: Objects and leaves from a colour image and a depth map, at camera rate, on a CPU
site_dir: build/site
use_directory_urls: false # so that the site also opens from disk
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]

# The home page and the navigation come from README.md: to add a page, link it in the table there.
hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  __pycache__/
  requirements.txt
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_options: {warn_missing_types: false}
            extensions: [docs/hooks.py:FencedExamples]
            filters: ["!^_"]
            merge_init_into_class: true
            members_order: source
            separate_signature: true
            show_root_heading: true
            show_source: false
