// A checksum in the manner of CRC-32, through a table, of one record for each work-item.
__kernel void table_hash(__global const uint *records, uint words, __constant uint *table,
                         __global uint *sums)
{
    uint id = get_global_id(0);
    uint sum = 0xffffffff;
    for (uint i = 0; i < words; i++) {
        sum ^= records[id * words + i];
        for (int byte = 0; byte < 4; byte++)
            sum = table[sum & 0xff] ^ (sum >> 8);
    }
    sums[id] = ~sum;
}
