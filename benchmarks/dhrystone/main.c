/* Times Dhrystone 2.1, and compares its global variables with the values that Weicker says they should have. */
#include <limits.h>
#include <string.h>
#include <tare.h>

#include "dhry.h"

extern Rec_Pointer Ptr_Glob, Next_Ptr_Glob;
extern int Int_Glob, Arr_1_Glob[50], Arr_2_Glob[50][50];
extern Boolean Bool_Glob;
extern char Ch_1_Glob, Ch_2_Glob;
void dhry(int runs);

static bool holds(Rec_Pointer record, int enumeration, int integer) {
  return record->Discr == 0 && (int)record->variant.var_1.Enum_Comp == enumeration &&
         record->variant.var_1.Int_Comp == integer &&
         !strcmp(record->variant.var_1.Str_Comp, "DHRYSTONE PROGRAM, SOME STRING");
}

int main(int argc, char **argv) {
  long loops;
  read_arguments(argc, argv, "dhrystone LOOPS", INT_MAX - 10, 1, &loops);

  double start = now();
  /* This copy stops one short. */
  dhry(loops + 1);
  double seconds = now() - start;

  /* The array's element counts the loops that really ran. */
  long counted = Arr_2_Glob[8][7] - 10;
  bool right = Int_Glob == 5 && Bool_Glob == 1 && Ch_1_Glob == 'A' && Ch_2_Glob == 'B' && Arr_1_Glob[8] == 7 &&
               holds(Ptr_Glob, 2, 17) && holds(Next_Ptr_Glob, 1, 18);
  char proof[100];
  snprintf(proof, sizeof proof, "%ld loops counted, final values %s", counted, right ? "as published" : "WRONG");
  printf("{\"loops\": %ld, \"seconds\": %.9f, ", loops, seconds);
  return conclude(right && counted == loops, proof);
}
