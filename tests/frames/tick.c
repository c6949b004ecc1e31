// A server's tick, with an argument in every kind of place.

double tick(int a, int b, int c, int d, int e, int f, int g, double x, double y, float z) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * x + 9 * y + 10 * z;
}
