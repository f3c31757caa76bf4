# The engine, which the tool and every test executable link. Boost and JSON are headers and stay inside it.
_cugate_sources(sources src/support src/model src/statistics src/comparison src/formats src/presentation src/workers)
add_library(cugate_engine STATIC ${sources})
_cugate_own_target(cugate_engine)
target_link_libraries(cugate_engine
  PRIVATE $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads)
