- id: linkshift
  name: linkshift
  description: Check the links of a static site. Name its directory in `args`.
  entry: linkshift check
  # Unlike `rust`, this builds with the versions in Cargo.lock.
  language: python
  # Deleting a file breaks links in files that did not change, so the whole site is always checked.
  pass_filenames: false
  always_run: true
  # With none named, it would also run for every commit message, checkout and merge.
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
