#include "model/run.hpp"
#include "support/support.hpp"

namespace keepsake::test::findings_test {
namespace {

// Runs that once failed, as keepsake_model shrank them.

using Steps = std::vector<model::Step>;

TEST(ModelFindings, AnEntityThatACascadeTookComesBackWithoutWhatTheUndoRemoves) {
    EXPECT_EQ(model::run(Steps{{16, 555, 652, 754}, {17, 968, 994, 371}, {31, 722, 243, 797}}), "");
}

TEST(ModelFindings, ACascadeSparesAReplicasOwnLevel) {
    EXPECT_EQ(model::run(Steps{{16, 33, 980, 4}, {35, 170, 958, 106}, {31, 727, 535, 923}, {35, 494, 898, 905}}), "");
    EXPECT_EQ(model::run(Steps{{24, 362, 263, 83},
                               {36, 25, 279, 173},
                               {2, 577, 875, 631},
                               {16, 605, 863, 134},
                               {35, 677, 58, 208},
                               {25, 23, 631, 905},
                               {4, 31, 644, 450},
                               {35, 296, 640, 207}}),
              "");
}

TEST(ModelFindings, AnUnknownFieldKeepsAnEditingReplicaInStep) {
    EXPECT_EQ(model::run(Steps{{36, 880, 971, 407}, {3, 281, 277, 717}, {22, 404, 607, 506}, {36, 289, 361, 748}}), "");
}

TEST(ModelFindings, AClientsCloneOfAPlacedEntityIsThePlays) {
    EXPECT_EQ(model::run(Steps{{24, 784, 63, 385}, {36, 818, 948, 475}, {25, 509, 839, 535}}), "");
}

TEST(ModelFindings, AClientsEditOfOneFieldLeavesALargeOneWithReferences) {
    EXPECT_EQ(model::run(Steps{{3, 410, 178, 32}, {14, 938, 650, 656}, {36, 158, 124, 944}}), "");
}

TEST(ModelFindings, AReplicasDeadReferenceStaysDeadWhenTheServerGivesItsIdAgain) {
    EXPECT_EQ(model::run(Steps{{36, 653, 392, 595},
                               {14, 718, 788, 193},
                               {36, 555, 939, 769},
                               {3, 348, 485, 155},
                               {28, 714, 498, 781},
                               {29, 654, 445, 411},
                               {14, 314, 171, 60},
                               {0, 310, 916, 823},
                               {36, 86, 218, 340}}),
              "");
}

TEST(ModelFindings, ACascadeSparesWhatAStepDestroysAndBringsBack) {
    EXPECT_EQ(model::run(Steps{{3, 124, 607, 83},
                               {16, 782, 223, 666},
                               {30, 211, 248, 808},
                               {32, 772, 165, 220},
                               {3, 751, 23, 313},
                               {30, 454, 454, 291},
                               {33, 719, 7, 759},
                               {30, 915, 888, 502},
                               {31, 994, 133, 126}}),
              "");
}
TEST(ModelFindings, AReferenceDoesNotComeToLeadToATwin) {
    EXPECT_EQ(model::run(Steps{{35, 81, 144, 266},
                               {36, 146, 811, 374},
                               {3, 653, 101, 898},
                               {24, 487, 220, 10},
                               {25, 26, 196, 889},
                               {35, 591, 679, 332}}),
              "");
    EXPECT_EQ(model::run(Steps{{7, 567, 876, 722},  {4, 884, 236, 896},  {24, 287, 947, 153}, {19, 448, 387, 83},
                               {35, 757, 378, 322}, {25, 451, 504, 611}, {32, 523, 760, 26},  {2, 630, 863, 258},
                               {32, 700, 315, 691}, {2, 914, 587, 120},  {19, 464, 532, 349}, {2, 471, 251, 33},
                               {32, 932, 191, 642}, {3, 112, 762, 310},  {35, 598, 424, 702}, {33, 26, 966, 597},
                               {31, 177, 203, 647}, {25, 985, 65, 327},  {31, 7, 822, 355},   {35, 460, 24, 286}}),
              "");
}

TEST(ModelFindings, ATwinThatComesBackHasOnlyTheServersUnknownFields) {
    EXPECT_EQ(model::run(Steps{{35, 648, 10, 381},
                               {32, 789, 961, 349},
                               {22, 787, 310, 919},
                               {35, 881, 308, 469},
                               {33, 336, 202, 674},
                               {7, 195, 805, 55},
                               {35, 315, 848, 558},
                               {7, 371, 206, 561},
                               {35, 120, 241, 499}}),
              "");
}

TEST(ModelFindings, ARestoreFindsAPlacedEntityThatHasHadAnotherHandle) {
    EXPECT_EQ(model::run(Steps{{28, 967, 374, 602},
                               {23, 665, 788, 886},
                               {28, 236, 216, 984},
                               {3, 380, 581, 493},
                               {28, 151, 944, 660},
                               {23, 68, 759, 325},
                               {31, 263, 354, 599},
                               {28, 95, 400, 86},
                               {23, 503, 888, 980},
                               {24, 62, 336, 269},
                               {29, 368, 571, 521},
                               {25, 756, 954, 854},
                               {29, 711, 39, 136}}),
              "");
}

TEST(ModelFindings, AnEntityThatACascadeTookComesBackToItsPlace) {
    EXPECT_EQ(model::run(Steps{{16, 63, 183, 256},
                               {30, 218, 799, 381},
                               {27, 502, 227, 426},
                               {5, 989, 22, 122},
                               {30, 275, 321, 754},
                               {12, 294, 746, 982},
                               {31, 381, 259, 493},
                               {27, 945, 913, 214},
                               {16, 538, 5, 17},
                               {5, 699, 502, 490},
                               {31, 388, 123, 954}}),
              "");
}

TEST(ModelFindings, JoinedDeltasTakeAwayTheUnknownFieldsOfAComponentThatWasReplaced) {
    EXPECT_EQ(model::run(Steps{{28, 257, 343, 716},
                               {8, 213, 513, 21},
                               {28, 303, 243, 262},
                               {22, 405, 547, 894},
                               {34, 297, 817, 520},
                               {29, 618, 244, 569},
                               {34, 755, 454, 291},
                               {29, 383, 894, 275},
                               {34, 217, 458, 935}}),
              "");
}

TEST(ModelFindings, AReferenceInTheSceneDataOfAnEmptyReplicaStaysDead) {
    EXPECT_EQ(model::run(Steps{{16, 337, 572, 380},
                               {19, 292, 696, 713},
                               {3, 465, 753, 113},
                               {2, 851, 107, 131},
                               {28, 362, 988, 244},
                               {19, 692, 596, 757},
                               {36, 843, 117, 131},
                               {29, 260, 737, 652},
                               {36, 440, 429, 499}}),
              "");
}

TEST(ModelFindings, ARedoDoesNotBuildTheLevelAnew) {
    EXPECT_EQ(model::run(Steps{{24, 672, 433, 140}, {16, 950, 923, 761}, {30, 964, 47, 203},  {20, 438, 540, 988},
                               {30, 548, 21, 63},   {3, 61, 409, 91},    {3, 660, 291, 469},  {31, 893, 141, 766},
                               {24, 310, 838, 699}, {3, 630, 18, 513},   {30, 629, 575, 810}, {25, 661, 926, 316},
                               {31, 771, 155, 865}, {31, 976, 821, 4},   {24, 759, 85, 897},  {3, 859, 225, 343},
                               {24, 409, 668, 593}, {3, 713, 94, 472},   {25, 723, 140, 323}, {25, 829, 561, 492}}),
              "");
}

TEST(ModelFindings, AValueFindsAnEntityThatADeltaRemovesAndAdds) {
    EXPECT_EQ(model::run(Steps{{4, 308, 2, 134},
                               {18, 72, 30, 153},
                               {4, 350, 146, 593},
                               {15, 11, 688, 691},
                               {28, 828, 749, 455},
                               {34, 266, 543, 124},
                               {3, 492, 457, 561},
                               {34, 933, 70, 669},
                               {29, 281, 943, 820},
                               {34, 773, 388, 278}}),
              "");
}

TEST(ModelFindings, AnUndoTakesAwayTheUnknownFieldsOfAComponentThatWasReplaced) {
    EXPECT_EQ(model::run(Steps{{1, 996, 687, 146},
                               {3, 160, 452, 109},
                               {30, 471, 143, 784},
                               {18, 243, 472, 271},
                               {30, 614, 159, 297},
                               {2, 163, 843, 401},
                               {2, 755, 351, 127},
                               {22, 123, 798, 218},
                               {30, 903, 348, 767},
                               {31, 456, 777, 381}}),
              "");
}

TEST(ModelFindings, AReplicasOwnLevelKeepsNoReferenceToWhatIsHidden) {
    EXPECT_EQ(model::run(Steps{{7, 759, 227, 559},
                               {2, 435, 948, 278},
                               {2, 645, 557, 331},
                               {1, 582, 403, 47},
                               {27, 80, 873, 448},
                               {2, 745, 296, 703},
                               {2, 553, 795, 374},
                               {2, 519, 198, 709},
                               {35, 918, 548, 72},
                               {7, 556, 135, 320},
                               {35, 759, 813, 53}}),
              "");
}

TEST(ModelFindings, AJoinedDeltaKeepsWhatOneEntityLostAndTheNextOfItsIdHas) {
    EXPECT_EQ(model::run(Steps{{2, 126, 555, 423},  {0, 85, 327, 947},   {3, 207, 287, 291},  {2, 578, 940, 107},
                               {23, 837, 314, 942}, {3, 852, 208, 246},  {3, 638, 771, 466},  {23, 437, 557, 910},
                               {24, 256, 808, 481}, {2, 844, 912, 243},  {23, 640, 698, 275}, {0, 9, 557, 910},
                               {0, 200, 87, 483},   {23, 373, 226, 226}, {24, 837, 629, 353}, {2, 161, 167, 101},
                               {23, 734, 674, 520}, {28, 433, 66, 887},  {25, 827, 968, 329}, {5, 788, 845, 237},
                               {28, 64, 707, 501},  {23, 60, 644, 956},  {3, 257, 987, 430},  {2, 901, 77, 370},
                               {24, 567, 263, 935}, {34, 798, 401, 214}, {28, 792, 958, 809}, {24, 591, 743, 202},
                               {28, 792, 432, 131}, {29, 424, 511, 366}, {34, 709, 801, 252}, {25, 42, 641, 300},
                               {25, 254, 837, 122}, {34, 561, 555, 655}}),
              "");
}

} // namespace
} // namespace keepsake::test::findings_test
