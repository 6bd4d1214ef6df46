# These define inline operations, and so are compiled to bitcode too.
set(operationSources
    Arithmetic.cpp Attributes.cpp Blocks.cpp Distributions.cpp Draws.cpp Facilities.cpp Families.cpp
    Functions.cpp Names.cpp Parameters.cpp Procedures.cpp Queues.cpp Rescan.cpp Retry.cpp
    Scheduler.cpp Storages.cpp Storing.cpp Tables.cpp Transactions.cpp UserChains.cpp)

target_sources(gpsscBitcode PRIVATE ${operationSources} Declarations.cpp)
target_sources(gpsscRuntime PRIVATE ${operationSources}
  Arena.cpp Calendar.cpp Chain.cpp Commands.cpp Fault.cpp FutureEvents.cpp Groups.cpp Integrator.cpp
  OriginalStreams.cpp Settle.cpp Simulation.cpp Streams.cpp Strings.cpp)
