# Laid out as it is installed, so that this folder on PYTHONPATH makes the build usable.
subdir('gi/overrides')
