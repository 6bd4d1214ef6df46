target_sources(gpsscRuntime PRIVATE
  Analysis.cpp Command.cpp CommandParser.cpp DataStreams.cpp Pictures.cpp Procedures.cpp
  StringProcedures.cpp)
