# The HTML report's page, style and script, which the assembler puts into the command.

HTML_FILES := $(wildcard src/cli/report/html/*)

$(BUILD)/command/src/cli/report/html_assets.o: $(HTML_FILES)

lint-files: $(BUILD)/lint/html.tsc

$(BUILD)/lint/html.tsc: $(filter %.js %.json,$(HTML_FILES))
	@mkdir -p $(@D)
	tsc --project src/cli/report/html
	@touch $@
