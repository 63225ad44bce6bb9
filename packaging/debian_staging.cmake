# Run by CPack on the staged files, to bring them in line with Debian's conventions.
file(GLOB_RECURSE pages "${CPACK_TEMPORARY_DIRECTORY}/*/lanfold.1")
foreach(page IN LISTS pages)
  execute_process(COMMAND gzip -9 --no-name "${page}" COMMAND_ERROR_IS_FATAL ANY)
endforeach()
# Folders would otherwise get the umask of whoever builds the package.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
