// The files under html/, built into the command.

#pragma once

// The page has a mark, <!--NAME-->, for each of the other two and for its data.
extern const char html_page[], html_style[], html_script[];
