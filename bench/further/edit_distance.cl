// Levenshtein distance from one query to many words: dynamic programming in a private row.
__kernel void edit_distance(__global const uchar *words, __global const uchar *query,
                            __global int *distances)
{
    int id = get_global_id(0);
    __global const uchar *word = words + id * LENGTH;
    int row[LENGTH + 1];
    for (int j = 0; j <= LENGTH; j++)
        row[j] = j;

    for (int i = 0; i < LENGTH; i++) {
        uchar letter = word[i];
        int diagonal = row[0];
        row[0] = i + 1;
        for (int j = 1; j <= LENGTH; j++) {
            int replaced = diagonal + (letter != query[j - 1]);
            diagonal = row[j];
            row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
        }
    }
    distances[id] = row[LENGTH];
}
