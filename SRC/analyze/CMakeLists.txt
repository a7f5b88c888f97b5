add_subdirectory(order)
