# Laid out as it is installed, so that this folder on PYTHONPATH makes the build usable.
python_path = meson.current_build_dir()
subdir('gi/overrides')
