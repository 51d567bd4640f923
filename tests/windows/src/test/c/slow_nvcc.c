/* An nvcc that never answers, and starts a child. The child has a file that lasts as long as it does. */
#include <string.h>
#include <windows.h>

int main(int count, char **words) {
  if (count > 1 && strcmp(words[1], "child") == 0) {
    CreateFileA("child-is-alive", GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE, NULL);
    CreateDirectoryA("child-has-started", NULL);
  } else {
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    char line[] = "nvcc child";
    CreateProcessA(words[0], line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &child);
  }
  Sleep(60000);
  return 0;
}
