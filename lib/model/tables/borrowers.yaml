# Libraries whose own handles are not tracked. Listing them says that their
# calls only borrow memory and streams, and how they report failure.
version: 1

libraries:
  npp:
    headers: [npp.h, nppcore.h, nppi.h, npps.h, nppi_arithmetic_and_logical_operations.h,
              nppi_color_conversion.h, nppi_data_exchange_and_initialization.h,
              nppi_filtering_functions.h, nppi_geometry_transforms.h, nppi_linear_transforms.h,
              nppi_morphological_operations.h, nppi_statistics_functions.h,
              nppi_support_functions.h, nppi_threshold_and_compare_operations.h,
              npps_arithmetic_and_logical_operations.h, npps_conversion_functions.h,
              npps_filtering_functions.h, npps_initialization.h, npps_statistics_functions.h,
              npps_support_functions.h]
    status: [NppStatus]
    context: made
  nvjpeg:
    headers: [nvjpeg.h]
    status: [nvjpegStatus_t]
    context: made
  cutensor:
    headers: [cutensor.h, cutensorMg.h]
    status: [cutensorStatus_t]
    context: made
  cudss:
    headers: [cudss.h]
    status: [cudssStatus_t]
    context: made
  cufile:
    headers: [cufile.h]
    status: [CUfileOpError]
    context: made
  nvml:
    headers: [nvml.h]
    status: [nvmlReturn_enum, nvmlReturn_t]
