# It has the real one's name, and is found first when the tests run on the stand-in driver.
shared_library('headless', 'fake.c', c_args: '-D_GNU_SOURCE', dependencies: headless_gl)
