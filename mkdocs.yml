site_name: wellworn
site_description: Investigate how stories spread in a log, and simulate your own agents at compiled speed.
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            extensions: [.ci/docstring_examples.py]
            docstring_options:
              returns_multiple_items: false
              returns_named_value: false
            separate_signature: true
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            members_order: source
            filters: ["!^_"]
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Overview: index.md
  - Tutorial: tutorial.md
  - Investigate a log:
      - The one command: investigate.md
      - Reading logs: logs.md
      - Stories and accounts: stories.md
      - Coordinated timing: coordination.md
      - Finding routes: routes.md
      - Forecasts and the learned spread: learned-spread.md
      - Replaying real stories: replay.md
      - Simulating new stories: simulating-a-fit.md
      - Reports and pseudonyms: reports.md
  - Simulate:
      - Your own agents: agents.md
      - Networks and cascades: cascades.md
      - What-if experiments: whatif.md
      - Policies: policies.md
      - Sweeps and clusters: scaling.md
      - Using Mesa: mesa.md
  - The papers' models:
      - Preferences and walks: preferences.md
      - Fitting the five classes: fitting.md
      - The papers' claims: papers.md
  - Reference:
      - Dashboard: dashboard.md
      - Command line: cli.md
      - Lists of links: files.md
      - Graph files: graph-files.md
      - API: api.md
      - Performance: performance.md
      - Architecture: architecture.md
