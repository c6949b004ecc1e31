# The games that run by default are in the test group; the others are large, and installed when asked for.

TEST_PACKAGE_GROUPS += $(if $(GAMES),games)
