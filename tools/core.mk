# Builds tools/core_check.cpp and the core, without R:
#   make -f tools/core.mk BUILD=folder CXX=compiler FLAGS=flags
SOURCES = tools/core_check.cpp $(wildcard src/*/*.cpp)

$(BUILD)/core_check: $(SOURCES:%.cpp=$(BUILD)/%.o)
	$(CXX) $(FLAGS) -pthread $^ -o $@

$(BUILD)/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Wall -Wextra -Werror -Isrc $(FLAGS) -c $< -o $@
