if(TARGET lapilli_service)
  lapilli_test(service lapilli_service_internals)
endif()
