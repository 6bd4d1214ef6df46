add_stage(Passes . NEEDS gpsscIR
          SOURCES BindEntities.cpp BindVariables.cpp DropLookups.cpp DropYields.cpp
                  FormConvoys.cpp FuseTransitions.cpp MergeCounters.cpp PairBlocks.cpp
                  PlaceEvents.cpp ProveFacts.cpp RemoveDeadCode.cpp)
