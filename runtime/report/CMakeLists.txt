target_sources(gpsscRuntime PRIVATE DataWriters.cpp Listing.cpp Report.cpp TextWriter.cpp)
