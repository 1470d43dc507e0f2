- id: annotbot
  name: annotbot annotate
  description: Add verified type annotations to the files of a commit.
  entry: annotbot annotate
  language: python
  types: [python]
  # The files are verified together, in one run.
  require_serial: true

- id: annotbot-check
  name: annotbot check
  description: Fail a commit that removes an annotation in the campaign's scope, or adds a slot without one.
  entry: annotbot plan --check
  language: python
  types: [python]
  pass_filenames: false
