// Preloaded under the sanitizers, this keeps OpenGL drivers loaded, so that a leak can be traced to its
// library.

int dlclose(void* library) {
  (void)library;
  return 0;
}
