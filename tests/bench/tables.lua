-- Builds small tables that die young. That is nearly all allocation, and glibc's best case.
local sum = 0
for i = 1, 3000000 do
  local unit = { x = i, y = -i, path = { i, i + 1 } }
  unit.path[3] = i + 2
  sum = sum + #unit.path
end
print(sum)
