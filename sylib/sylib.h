/* The SysY runtime's functions, for C and C++ compilers. sysyc knows them without this file. */
#ifndef SYLIB_H
#define SYLIB_H

#ifdef __cplusplus
extern "C" {
#endif

int getint(void);
int getch(void);
float getfloat(void);
void putint(int value);
void putch(int character);
void putfloat(float value);
void putf(const char *format, ...);

/* These take an array of any rank. */
int getarray(void *ints);
int getfarray(void *floats);
void putarray(int count, const void *ints);
void putfarray(int count, const void *floats);

void _sysy_starttime(int line);
void _sysy_stoptime(int line);
#define starttime() _sysy_starttime(__LINE__)
#define stoptime() _sysy_stoptime(__LINE__)

#ifdef __cplusplus
}
#endif

#endif
