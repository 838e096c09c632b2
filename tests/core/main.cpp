// The core's unit tests, which run without R: under the sanitizers, and on other processors.
#define CATCH_CONFIG_MAIN
#include <testthat/vendor/catch.h>
